"""The Settings screen: a module for each tab."""

from django.urls import path

from annotation.models import Role
from annotation.views.pages import Screen
from annotation.views.settings import guidelines, labels, layers, people, project, workflow

SCREENS = [Screen("Settings", "settings", Role.ADMIN, order=100)]

layer_urlpatterns = [
    path("settings/", labels.every_label, name="settings"),
    path("settings/labels/silent/", labels.silent, name="settings-silent"),
    path("settings/labels/<int:id>/", labels.one_label, name="settings-label"),
    path("settings/labels/<int:id>/uses/", labels.uses, name="settings-label-uses"),
    path("settings/labels/<int:id>/<slug:verb>/", labels.act, name="settings-label-act"),
    path("settings/guidelines/", guidelines.edit, name="settings-guidelines"),
    path("settings/guidelines/preview/", guidelines.preview, name="settings-preview"),
    path("settings/layer/", layers.rules, name="settings-layer"),
    path("settings/layer/new/", layers.new, name="settings-new-layer"),
    path("settings/layer/documents/", layers.outside, name="settings-outside"),
    path("settings/people/", people.everyone, name="settings-people"),
    path("settings/people/<int:id>/", people.change, name="settings-member"),
    path("settings/people/invite/", people.invite, name="settings-invite"),
    path("settings/people/invite/<int:id>/withdraw", people.withdraw, name="settings-withdraw"),
    path("settings/workflow/", workflow.every_batch, name="settings-workflow"),
    path("settings/workflow/stalled/", workflow.stalled_tasks, name="settings-stalled"),
    path("settings/workflow/pilot/", workflow.pilot, name="settings-pilot"),
    path("settings/workflow/new/", workflow.new_batch, name="settings-new-batch"),
    path("settings/workflow/<int:id>/", workflow.one_batch, name="settings-batch"),
    path("settings/workflow/<int:id>/<slug:verb>/", workflow.act, name="settings-batch-act"),
    path("settings/project/", project.edit, name="settings-project"),
]
