"""What the operating system gives: worker processes, paths, safe writing and progress."""
