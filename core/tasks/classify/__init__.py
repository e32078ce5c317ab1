"""Classification: what is this?"""
