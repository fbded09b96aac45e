"""Each family of algorithms, with its kernels beside their drivers."""
