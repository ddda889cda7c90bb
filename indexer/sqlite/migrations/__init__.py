"""The steps from each stored format to the next. A step that has been released never changes."""
