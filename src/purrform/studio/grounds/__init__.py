"""A ground from a file in the studio: uploading it, showing it, and standing on it."""
