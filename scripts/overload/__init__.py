"""What the soak sends, who sends it, and the memory cap that it runs under."""
