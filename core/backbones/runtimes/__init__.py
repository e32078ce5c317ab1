"""Running the networks on a CPU or a GPU, and choosing the fastest way."""
