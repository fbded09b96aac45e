"""What the density methods need beyond their kernels."""
