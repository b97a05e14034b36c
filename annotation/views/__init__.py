"""The pages. Each module lists its `urlpatterns`, `layer_urlpatterns` and `SCREENS`."""
