"""The API under /api/v1/. Each module lists its routes in `urlpatterns`."""
