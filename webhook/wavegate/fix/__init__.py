"""Writing waves into manifests."""
