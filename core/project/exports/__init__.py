"""A project in the forms that other programs take."""
