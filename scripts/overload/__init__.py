"""What the soak sends, and the memory cap that it runs under."""
