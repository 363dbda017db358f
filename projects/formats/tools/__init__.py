"""Other labelling tools: Label Studio, Azure, PPOCRLabel and labelme."""
