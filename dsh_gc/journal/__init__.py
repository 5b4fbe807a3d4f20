"""What dsh-gc stores about its runs. Each format is read and encoded in one place."""
