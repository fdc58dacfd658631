"""The chapters, and the code that only the book needs."""
