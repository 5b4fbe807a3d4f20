import sys

from dsh_gc.cli import main

if __name__ == "__main__":
    if getattr(sys, "frozen", False):  # then a worker process starts here too
        import multiprocessing

        multiprocessing.freeze_support()
    main()
