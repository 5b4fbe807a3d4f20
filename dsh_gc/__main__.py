from dsh_gc.cli import main

if __name__ == "__main__":
    main()
