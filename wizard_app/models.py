"""Django finds the app's tables here. Each is defined beside the code that uses it."""

import wizard_app.chat.models
import wizard_app.crowd.models
import wizard_app.jobs.models
import wizard_app.studies.models  # noqa: F401
