from django.urls import path

from inbox.web import submissions
from inbox.web.views import access, acts, calls, fragments, history, notifications, pages, rules, sessions, settings

urlpatterns = [
    path("", pages.overview, name="overview"),
    path("inbox/", pages.inbox_page, name="inbox"),
    path("inbox/<str:id>/", pages.item, name="item"),
    path("history/", history.page, name="history"),
    path("history/decisions.csv", history.export, name="export"),
    path("search/", sessions.search_page, name="search"),
    path("search/load/", sessions.load_transcripts, name="load_transcripts"),
    path("new/", sessions.new, name="new"),
    path("new/choices/", sessions.choices, name="choices"),
    path("new/start/", sessions.start, name="start"),
    path("sessions/<str:id>/timeline/", sessions.timeline_page, name="timeline"),
    path("sessions/<str:id>/archive/", sessions.archive, name="archive"),
    path("sessions/<str:id>/seen/", sessions.seen, name="seen"),
    path("entries/<int:id>/resume/", sessions.resume, name="resume"),
    path("messages/<str:id>/withdraw/", sessions.withdraw, name="withdraw"),
    path("rules/", rules.page, name="rules"),
    path("rules/<int:id>/revoke/", rules.revoke, name="revoke"),
    path("rules/budget/", rules.set_budget, name="set_budget"),
    path("servers/<int:id>/revoke/", rules.revoke_saved, name="revoke_saved"),
    path("settings/notify/", notifications.add_address, name="add_address"),
    path("settings/notify/<int:id>/test/", notifications.try_address, name="try_address"),
    path("settings/notify/<int:id>/remove/", notifications.remove_address, name="remove_address"),
    path("servers/", pages.servers, name="servers"),
    path("sessions/<str:id>/", pages.session, name="session"),
    path("sessions/<str:id>/older/", fragments.older, name="older"),
    path("sessions/<str:id>/finished/", fragments.finished, name="finished"),
    path("sessions/<str:id>/stop/", acts.stop, name="stop"),
    path("sessions/<str:id>/messages/", acts.send_message, name="send_message"),
    path("entries/<int:id>/", fragments.entry, name="entry"),
    path("entries/<int:id>/whole/", fragments.whole_text, name="whole_text"),
    path("entries/<int:id>/call/", calls.of_entry, name="entry_call"),
    path("inbox/<str:id>/call/", calls.of_item, name="item_call"),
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
    path("sign-in/", access.sign_in, name="sign_in"),
    path("access/", access.page, name="access"),
    path("access/<int:id>/revoke/", access.revoke, name="revoke_token"),
    path("healthz", access.healthz, name="healthz"),
]

for route in urlpatterns:
    # A second Stop does no harm, and one that was taken for a repeat would leave a tree running.
    if route.name != "stop":
        route.callback = submissions.once(route.callback)
