"""What the user gets: the classes of fits, with their reports, pictures and files."""
