"""Tags and filters. The settings build them in, so no template loads any."""
