"""From files to documents, annotations and gold."""
