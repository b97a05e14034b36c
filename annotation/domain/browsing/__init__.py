"""Finding documents and phrases, and changing what is found."""
