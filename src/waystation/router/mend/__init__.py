"""Turn what a model really sent into what its client can act on. No I/O."""
