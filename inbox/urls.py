from django.conf import settings
from django.urls import include, path

from inbox.api import api

urlpatterns = [
    path(f"{settings.SUB_PATH}/".lstrip("/"), include([path("api/", api.urls), path("", include("inbox.web.urls"))])),
]

handler400 = "inbox.web.errors.bad_request"
handler404 = "inbox.web.errors.not_found"
handler500 = "inbox.web.errors.server_error"
