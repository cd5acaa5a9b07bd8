from django.urls import path

from inbox.web.views import access, acts, fragments, pages, settings

urlpatterns = [
    path("", pages.overview, name="overview"),
    path("inbox/", pages.inbox_page, name="inbox"),
    path("history/", pages.history, name="history"),
    path("servers/", pages.servers, name="servers"),
    path("sessions/<str:id>/", pages.session, name="session"),
    path("sessions/<str:id>/older/", fragments.older, name="older"),
    path("sessions/<str:id>/finished/", fragments.finished, name="finished"),
    path("sessions/<str:id>/stop/", acts.stop, name="stop"),
    path("sessions/<str:id>/messages/", acts.send_message, name="send_message"),
    path("entries/<int:id>/", fragments.entry, name="entry"),
    path("entries/<int:id>/whole/", fragments.whole_text, name="whole_text"),
    path("inbox/<str:id>/decide/", acts.decide_item, name="decide"),
    path("inbox/<str:id>/always/", fragments.always, name="always"),
    path("servers/add/", acts.add_server, name="add_server"),
    path("servers/<int:id>/remove/", acts.remove_server, name="remove_server"),
    path("messages/<str:id>/wake/", acts.wake, name="wake"),
    path("settings/", settings.page, name="settings"),
    path("settings/tools/", settings.switch_tools, name="switch_tools"),
    path("settings/policies/", settings.set_policies, name="set_policies"),
    path("servers/<int:id>/plugin/", settings.plugin, name="plugin"),
    path("sign-in/<str:secret>/", access.use_link, name="use_link"),
    path("sign-out/", access.sign_out, name="sign_out"),
    path("healthz", access.healthz, name="healthz"),
]
