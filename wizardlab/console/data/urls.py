from django.urls import path

from wizardlab.console.data import dialogues, exports, plots, tokens

urlpatterns = [
    path("studies/<int:study_id>/dialogues/", dialogues.index, name="study-dialogues"),
    path("studies/<int:study_id>/export/", exports.export, name="study-export"),
    path("studies/<int:study_id>/plots/", plots.part, name="study-plots"),
    path("dialogues/<uuid:dialogue_id>/", dialogues.detail, name="dialogue"),
    path("tokens/", tokens.page, name="tokens"),
]
