import uuid

import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models

import wizard_app.crowd.models
import wizard_app.studies.models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Consent",
            fields=[
                ("digest", models.CharField(max_length=16, primary_key=True, serialize=False)),
                ("form", models.JSONField()),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
        ),
        migrations.CreateModel(
            name="Passage",
            fields=[
                ("digest", models.CharField(max_length=32, primary_key=True, serialize=False)),
                ("title", models.TextField()),
                ("sentences", models.JSONField()),
                ("source", models.JSONField(default=dict)),
                ("fields", models.JSONField(default=dict)),
            ],
        ),
        migrations.CreateModel(
            name="Sweep",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("last_at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
        ),
        migrations.CreateModel(
            name="Worker",
            fields=[
                ("name", models.CharField(max_length=200, primary_key=True, serialize=False)),
                ("queues", models.JSONField()),
                ("seen_at", models.DateTimeField()),
            ],
        ),
        migrations.CreateModel(
            name="CorpusVersion",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=80)),
                ("number", models.PositiveIntegerField()),
                ("folder", models.CharField(max_length=40, unique=True)),
                ("documents", models.PositiveIntegerField()),
                ("passages", models.PositiveIntegerField()),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("name", "number"), name="corpus_version")
                ],
            },
        ),
        migrations.CreateModel(
            name="Dialogue",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                (
                    "cohort",
                    models.CharField(
                        choices=[
                            ("real", "Real"),
                            ("simulated", "Simulated"),
                            ("demo", "Demo"),
                            ("practice", "Practice"),
                        ],
                        max_length=16,
                    ),
                ),
                ("offered_topics", models.JSONField(default=list)),
                ("topic", models.TextField(blank=True)),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("choosing", "Choosing"),
                            ("writing", "Writing"),
                            ("retrieving", "Retrieving"),
                            ("generating", "Generating"),
                            ("scripted", "Scripted"),
                            ("pacing", "Pacing"),
                            ("ended", "Ended"),
                        ],
                        db_index=True,
                        max_length=16,
                    ),
                ),
                (
                    "speaker",
                    models.CharField(
                        blank=True,
                        choices=[("apprentice", "Apprentice"), ("wizard", "Wizard")],
                        max_length=16,
                    ),
                ),
                ("state_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("deadline", models.DateTimeField(null=True)),
                ("failures", models.PositiveSmallIntegerField(default=0)),
                ("turn_count", models.PositiveIntegerField(default=0)),
                ("pending", models.JSONField(default=dict)),
                ("last_event", models.PositiveIntegerField(default=0)),
                ("heard", models.JSONField(default=dict)),
                (
                    "ending",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("completed", "Completed"),
                            ("left", "Left"),
                            ("timed_out", "Timed Out"),
                            ("connection_lost", "Connection Lost"),
                            ("our_fault", "Our Fault"),
                            ("reported", "Reported"),
                            ("stopped", "Stopped"),
                        ],
                        max_length=16,
                    ),
                ),
                (
                    "ended_by",
                    models.CharField(
                        blank=True,
                        choices=[("apprentice", "Apprentice"), ("wizard", "Wizard")],
                        max_length=16,
                    ),
                ),
                ("started_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("ended_at", models.DateTimeField(null=True)),
                ("erased", models.BooleanField(default=False)),
                ("import_hash", models.CharField(max_length=64, null=True)),
                ("extra", models.JSONField(default=dict)),
                (
                    "corpus",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="wizard_app.corpusversion",
                    ),
                ),
                (
                    "topic_passage",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="wizard_app.passage",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Seat",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "role",
                    models.CharField(
                        blank=True,
                        choices=[("apprentice", "Apprentice"), ("wizard", "Wizard")],
                        max_length=16,
                    ),
                ),
                ("name", models.CharField(blank=True, max_length=200)),
                ("stand_in", models.BooleanField(default=False)),
                ("left_at_turn", models.PositiveIntegerField(null=True)),
                (
                    "verdict",
                    models.CharField(
                        blank=True,
                        choices=[("approved", "Approved"), ("rejected", "Rejected")],
                        max_length=16,
                    ),
                ),
                ("extra", models.JSONField(default=dict)),
                (
                    "dialogue",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="seats",
                        to="wizard_app.dialogue",
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
            },
        ),
        migrations.CreateModel(
            name="Study",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "kind",
                    models.CharField(
                        choices=[("study", "Study"), ("round", "Round"), ("judging", "Judging")],
                        default="study",
                        max_length=16,
                    ),
                ),
                ("name", models.CharField(max_length=80, unique=True)),
                (
                    "code",
                    models.CharField(
                        default=wizard_app.studies.models.new_code, max_length=32, unique=True
                    ),
                ),
                (
                    "code_secret",
                    models.CharField(default=wizard_app.studies.models.new_code, max_length=32),
                ),
                ("settings", models.JSONField()),
                ("revision", models.PositiveIntegerField(default=0)),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("draft", "Draft"),
                            ("open", "Open"),
                            ("paused", "Paused"),
                            ("closed", "Closed"),
                        ],
                        default="draft",
                        max_length=16,
                    ),
                ),
                ("is_demo", models.BooleanField(default=False)),
                ("recruiter_study", models.CharField(blank=True, max_length=200)),
                ("ids_destroyed", models.BooleanField(default=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("opened_at", models.DateTimeField(null=True)),
                (
                    "corpus",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, to="wizard_app.corpusversion"
                    ),
                ),
                (
                    "researchers",
                    models.ManyToManyField(related_name="studies", to=settings.AUTH_USER_MODEL),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Participant",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "pseudonym",
                    models.CharField(
                        default=wizard_app.crowd.models.new_pseudonym, max_length=32, unique=True
                    ),
                ),
                (
                    "cohort",
                    models.CharField(
                        choices=[
                            ("real", "Real"),
                            ("simulated", "Simulated"),
                            ("demo", "Demo"),
                            ("practice", "Practice"),
                        ],
                        max_length=16,
                    ),
                ),
                (
                    "source",
                    models.CharField(
                        choices=[
                            ("browser", "Browser"),
                            ("link", "Link"),
                            ("prolific", "Prolific"),
                            ("invite", "Invite"),
                        ],
                        max_length=16,
                    ),
                ),
                ("recruiter_id", models.CharField(db_index=True, max_length=200, null=True)),
                ("invite", models.CharField(max_length=32, null=True, unique=True)),
                ("group", models.CharField(blank=True, max_length=80)),
                ("trained", models.BooleanField(default=False)),
                ("blocked", models.BooleanField(default=False)),
                ("erased", models.BooleanField(default=False)),
                (
                    "study",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="participants",
                        to="wizard_app.study",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Job",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("title", models.CharField(max_length=200)),
                ("function", models.CharField(max_length=200)),
                ("arguments", models.JSONField(default=dict)),
                ("by", models.CharField(max_length=150)),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("waiting", "Waiting"),
                            ("running", "Running"),
                            ("done", "Done"),
                            ("failed", "Failed"),
                        ],
                        db_index=True,
                        default="waiting",
                        max_length=16,
                    ),
                ),
                ("deadline", models.DateTimeField()),
                ("tries", models.PositiveSmallIntegerField(default=0)),
                ("progress", models.TextField(blank=True)),
                ("notes", models.JSONField(default=list)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "study",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="jobs",
                        to="wizard_app.study",
                    ),
                ),
            ],
            options={
                "ordering": ["-created_at"],
            },
        ),
        migrations.AddField(
            model_name="dialogue",
            name="study",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT,
                related_name="dialogues",
                to="wizard_app.study",
            ),
        ),
        migrations.CreateModel(
            name="Action",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("by", models.CharField(max_length=150)),
                ("what", models.TextField()),
                ("at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "study",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="actions",
                        to="wizard_app.study",
                    ),
                ),
            ],
            options={
                "ordering": ["-id"],
            },
        ),
        migrations.CreateModel(
            name="Topic",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("position", models.PositiveIntegerField()),
                ("title", models.TextField()),
                ("unseen", models.BooleanField(default=False)),
                (
                    "study",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="topics",
                        to="wizard_app.study",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Turn",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("number", models.PositiveIntegerField()),
                ("text", models.TextField()),
                ("pick_passage", models.PositiveSmallIntegerField(null=True)),
                ("pick_sentence", models.PositiveIntegerField(null=True)),
                ("timings", models.JSONField(default=dict)),
                ("extra", models.JSONField(default=dict)),
                ("sent_at", models.DateTimeField(default=django.utils.timezone.now, null=True)),
                (
                    "dialogue",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="turns",
                        to="wizard_app.dialogue",
                    ),
                ),
                (
                    "seat",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="turns",
                        to="wizard_app.seat",
                    ),
                ),
            ],
            options={
                "ordering": ["number"],
            },
        ),
        migrations.CreateModel(
            name="Flag",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("kind", models.CharField(max_length=32)),
                ("evidence", models.TextField(blank=True)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "seat",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="flags",
                        to="wizard_app.seat",
                    ),
                ),
                (
                    "turn",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="flags",
                        to="wizard_app.turn",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Visit",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                (
                    "cohort",
                    models.CharField(
                        choices=[
                            ("real", "Real"),
                            ("simulated", "Simulated"),
                            ("demo", "Demo"),
                            ("practice", "Practice"),
                        ],
                        max_length=16,
                    ),
                ),
                ("browser", models.CharField(max_length=64)),
                ("submission", models.CharField(blank=True, max_length=200)),
                ("may_release", models.BooleanField(default=False)),
                (
                    "role",
                    models.CharField(
                        blank=True,
                        choices=[("apprentice", "Apprentice"), ("wizard", "Wizard")],
                        max_length=16,
                    ),
                ),
                ("answers", models.JSONField(default=dict)),
                (
                    "step",
                    models.CharField(
                        choices=[
                            ("check", "Connection check"),
                            ("screening", "Screening"),
                            ("instructions", "Instructions"),
                            ("practice", "Practice"),
                            ("opening", "Opening questions"),
                            ("lobby", "Lobby"),
                            ("dialogue", "Dialogue"),
                            ("rating", "Rating"),
                            ("between", "Between dialogues"),
                            ("judging", "Rating stored dialogues"),
                            ("closing", "Closing questions"),
                            ("done", "Done"),
                        ],
                        max_length=16,
                    ),
                ),
                ("version", models.PositiveIntegerField(default=0)),
                ("deadline", models.DateTimeField(null=True)),
                ("topic", models.TextField(blank=True)),
                ("not_before", models.DateTimeField(null=True)),
                ("present_until", models.DateTimeField(default=django.utils.timezone.now)),
                ("interrupted", models.BooleanField(default=False)),
                ("ready_at", models.DateTimeField(null=True)),
                ("asked_at", models.DateTimeField(null=True)),
                ("results", models.JSONField(default=list)),
                ("duty_seconds", models.FloatField(default=0)),
                (
                    "outcome",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("completed", "Completed"),
                            ("partner_left", "Partner Left"),
                            ("unmatched", "Unmatched"),
                            ("connection_lost", "Connection Lost"),
                            ("our_fault", "Our Fault"),
                            ("left", "Left"),
                            ("screened_out", "Screened Out"),
                        ],
                        max_length=16,
                    ),
                ),
                ("amount", models.DecimalField(decimal_places=2, default=0, max_digits=14)),
                ("arrived_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("step_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "consent",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        to="wizard_app.consent",
                    ),
                ),
                (
                    "participant",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="visits",
                        to="wizard_app.participant",
                    ),
                ),
                (
                    "seat",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="wizard_app.seat",
                    ),
                ),
                (
                    "study",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="visits",
                        to="wizard_app.study",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="seat",
            name="visit",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="seats",
                to="wizard_app.visit",
            ),
        ),
        migrations.CreateModel(
            name="Payment",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "kind",
                    models.CharField(
                        choices=[("reward", "Reward"), ("bonus", "Bonus")], max_length=16
                    ),
                ),
                ("amount", models.DecimalField(decimal_places=2, max_digits=14)),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("due", "Due"),
                            ("withheld", "Withheld"),
                            ("confirmed", "Confirmed"),
                            ("sending", "Sending"),
                            ("unknown", "Unknown"),
                            ("paid", "Paid"),
                        ],
                        db_index=True,
                        default="due",
                        max_length=16,
                    ),
                ),
                ("deadline", models.DateTimeField(null=True)),
                ("reference", models.CharField(blank=True, max_length=200)),
                ("note", models.TextField(blank=True)),
                (
                    "visit",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="payments",
                        to="wizard_app.visit",
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
            },
        ),
        migrations.CreateModel(
            name="WizardVersion",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=80)),
                ("revision", models.PositiveIntegerField()),
                ("kind", models.CharField(max_length=200)),
                ("settings", models.JSONField(default=dict)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("idle", "Idle"),
                            ("loading", "Loading"),
                            ("ready", "Ready"),
                            ("failed", "Failed"),
                        ],
                        default="idle",
                        max_length=16,
                    ),
                ),
                ("deadline", models.DateTimeField(default=django.utils.timezone.now)),
                ("error", models.TextField(blank=True)),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("name", "revision"), name="wizard_version")
                ],
            },
        ),
        migrations.AddField(
            model_name="visit",
            name="wizard",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="wizard_app.wizardversion",
            ),
        ),
        migrations.AddField(
            model_name="study",
            name="fallback",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="wizard_app.wizardversion",
            ),
        ),
        migrations.AddField(
            model_name="study",
            name="wizard",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="wizard_app.wizardversion",
            ),
        ),
        migrations.AddField(
            model_name="seat",
            name="wizard",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="wizard_app.wizardversion",
            ),
        ),
        migrations.CreateModel(
            name="Event",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("number", models.PositiveIntegerField()),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("started", "Started"),
                            ("topic", "Topic"),
                            ("panel", "Panel"),
                            ("search", "Search"),
                            ("warning", "Warning"),
                            ("turn", "Turn"),
                            ("failure", "Failure"),
                            ("takeover", "Takeover"),
                            ("notice", "Notice"),
                            ("ended", "Ended"),
                        ],
                        max_length=16,
                    ),
                ),
                ("audience", models.JSONField()),
                ("key", models.CharField(max_length=80, null=True)),
                ("data", models.JSONField(default=dict)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "dialogue",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="events",
                        to="wizard_app.dialogue",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("dialogue", "number"), name="event_number"),
                    models.UniqueConstraint(fields=("dialogue", "key"), name="event_key"),
                ],
            },
        ),
        migrations.CreateModel(
            name="Retrieval",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("shown_for", models.PositiveIntegerField(null=True)),
                ("source_turn", models.PositiveIntegerField(null=True)),
                ("reason", models.CharField(max_length=16)),
                ("query", models.TextField(blank=True)),
                ("passages", models.JSONField()),
                (
                    "dialogue",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="retrievals",
                        to="wizard_app.dialogue",
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
                "indexes": [models.Index(fields=["dialogue", "shown_for"], name="retrieval_turn")],
            },
        ),
        migrations.AddConstraint(
            model_name="participant",
            constraint=models.UniqueConstraint(
                fields=("study", "cohort", "source", "recruiter_id"), name="participant_identity"
            ),
        ),
        migrations.AddIndex(
            model_name="dialogue",
            index=models.Index(fields=["study", "cohort", "started_at"], name="dialogue_order"),
        ),
        migrations.AddConstraint(
            model_name="dialogue",
            constraint=models.UniqueConstraint(
                fields=("study", "import_hash"), name="imported_once"
            ),
        ),
        migrations.AddConstraint(
            model_name="topic",
            constraint=models.UniqueConstraint(fields=("study", "position"), name="topic_position"),
        ),
        migrations.AddConstraint(
            model_name="turn",
            constraint=models.UniqueConstraint(fields=("dialogue", "number"), name="turn_number"),
        ),
        migrations.AddConstraint(
            model_name="payment",
            constraint=models.UniqueConstraint(fields=("visit", "kind"), name="one_of_each_kind"),
        ),
        migrations.AddIndex(
            model_name="visit",
            index=models.Index(fields=["step", "study"], name="visit_step"),
        ),
        migrations.AddConstraint(
            model_name="visit",
            constraint=models.UniqueConstraint(
                condition=models.Q(("step", "done"), _negated=True),
                fields=("participant",),
                name="one_visit_at_a_time",
            ),
        ),
        migrations.AddConstraint(
            model_name="visit",
            constraint=models.CheckConstraint(
                condition=models.Q(("outcome", ""), ("step", "done"), _negated=True),
                name="ended_visit_has_outcome",
            ),
        ),
        migrations.AddConstraint(
            model_name="seat",
            constraint=models.CheckConstraint(
                condition=models.Q(("visit", None), ("wizard", None), _connector="OR"),
                name="one_speaker",
            ),
        ),
    ]
