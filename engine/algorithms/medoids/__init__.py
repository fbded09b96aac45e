"""K-medoids, under any distance."""
