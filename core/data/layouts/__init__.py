"""Data sets as Roboflow, Kaggle, Edge Impulse and Hugging Face hand them out."""
