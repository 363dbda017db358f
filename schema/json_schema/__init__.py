"""Reading, writing and inferring JSON Schemas."""
