from django.urls import include, path

from annotation.site.discovery import declared

urlpatterns = [
    path("api/v1/", include((declared("annotation.api", "urlpatterns"), "api"))),
    path("p/<str:slug>/<str:layer>/", include(declared("annotation.views", "layer_urlpatterns"))),
    *declared("annotation.views", "urlpatterns"),
]

handler400 = "annotation.views.errors.bad_request"
handler403 = "annotation.views.errors.forbidden"
handler404 = "annotation.views.errors.not_found"
handler500 = "annotation.views.errors.server_error"
