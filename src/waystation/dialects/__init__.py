"""Wire formats to and from the neutral conversation. No I/O."""
