"""The parts of containers.py: a private Podman, the images, and one module for each run."""
