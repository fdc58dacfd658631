"""Tools that build, print and refresh the book."""
