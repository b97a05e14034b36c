import django.db.models.deletion
import django.db.models.functions.comparison
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="User",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("password", models.CharField(max_length=128, verbose_name="password")),
                (
                    "last_login",
                    models.DateTimeField(blank=True, null=True, verbose_name="last login"),
                ),
                ("username", models.CharField(max_length=150, unique=True, verbose_name="name")),
                ("is_admin", models.BooleanField(default=False)),
                ("is_active", models.BooleanField(default=True)),
                ("deactivations", models.PositiveIntegerField(default=0)),
                ("created", models.DateTimeField(default=django.utils.timezone.now)),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Layer",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=60)),
                (
                    "kind",
                    models.CharField(
                        choices=[("spans", "Spans"), ("tokens", "Tokens")],
                        default="spans",
                        max_length=10,
                    ),
                ),
                ("version", models.PositiveIntegerField(default=1)),
                ("overlap", models.BooleanField(default=False)),
                ("merge_adjacent", models.BooleanField(default=False)),
                ("edge_punctuation", models.BooleanField(default=True)),
                ("snap", models.BooleanField(default=False)),
                ("blind_share", models.FloatField(default=0.1)),
                ("check_one_in", models.PositiveSmallIntegerField(default=0)),
            ],
            options={
                "ordering": ["id"],
            },
        ),
        migrations.CreateModel(
            name="LoginAttempt",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("key", models.CharField(db_index=True, max_length=64)),
                ("time", models.DateTimeField(db_index=True, default=django.utils.timezone.now)),
            ],
        ),
        migrations.CreateModel(
            name="Normalization",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("steps", models.JSONField(default=list)),
                ("unicode_version", models.CharField(max_length=20)),
            ],
        ),
        migrations.CreateModel(
            name="Project",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("slug", models.SlugField(allow_unicode=True, max_length=100, unique=True)),
                ("name", models.CharField(max_length=100)),
                ("description", models.TextField(blank=True)),
                ("simulated", models.BooleanField(default=False)),
                ("day_first", models.BooleanField(null=True)),
                ("created", models.DateTimeField(default=django.utils.timezone.now)),
            ],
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
                ("verb", models.CharField(max_length=40)),
                ("data", models.JSONField(default=dict)),
                ("time", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="actions",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="ApiToken",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("digest", models.CharField(max_length=64, unique=True)),
                ("name", models.CharField(blank=True, max_length=100)),
                ("created", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="tokens",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Batch",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=100)),
                ("priority", models.IntegerField(default=0)),
                ("paused", models.BooleanField(default=False)),
                ("annotators", models.PositiveSmallIntegerField(default=1)),
                ("doubled_share", models.FloatField(default=0)),
                ("review_share", models.FloatField(default=0)),
                ("suggestions", models.BooleanField(default=True)),
                (
                    "order",
                    models.CharField(
                        choices=[
                            ("auto", "As imported, then random once a tagger suggests"),
                            ("import", "As imported"),
                            ("random", "Random"),
                            ("uncertain", "Where the tagger is least sure"),
                        ],
                        default="auto",
                        max_length=10,
                    ),
                ),
                (
                    "people",
                    models.ManyToManyField(
                        blank=True, related_name="+", to=settings.AUTH_USER_MODEL
                    ),
                ),
                (
                    "layer",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="batches",
                        to="annotation.layer",
                    ),
                ),
            ],
            options={
                "ordering": ["-priority", "id"],
            },
        ),
        migrations.CreateModel(
            name="Conflict",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("start", models.PositiveIntegerField()),
                ("end", models.PositiveIntegerField()),
                ("signature", models.CharField(max_length=16)),
                ("leased_until", models.DateTimeField(null=True)),
                ("postponed", models.DateTimeField(null=True)),
                ("open", models.BooleanField(default=True)),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("boundary", "boundary"),
                            ("label", "label"),
                            ("missed", "missed"),
                            ("unsure", "unsure"),
                            ("value", "value"),
                        ],
                        max_length=10,
                    ),
                ),
                ("phrase", models.CharField(max_length=200)),
                ("readings", models.TextField()),
                ("proposal", models.TextField()),
                ("confidence", models.FloatField()),
                ("priority", models.FloatField()),
                ("labels", models.TextField()),
                (
                    "leased_by",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Document",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("external_id", models.CharField(max_length=300)),
                ("text", models.TextField()),
                ("group", models.CharField(blank=True, max_length=255)),
                ("time", models.CharField(blank=True, max_length=40)),
                ("split", models.CharField(blank=True, max_length=10)),
                ("meta", models.TextField(default="{}")),
                ("supplied", models.TextField(blank=True)),
                (
                    "predecessor",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="successors",
                        to="annotation.document",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Task",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("position", models.BigIntegerField()),
                ("wanted", models.PositiveSmallIntegerField(default=1)),
                ("review", models.BooleanField(default=False)),
                ("flagged", models.BooleanField(default=False)),
                ("imported", models.TextField(blank=True)),
                ("base_version", models.PositiveIntegerField(default=0)),
                ("unasked", models.TextField(blank=True)),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("open", "Open"),
                            ("disputed", "Disputed"),
                            ("review", "Review"),
                            ("done", "Done"),
                        ],
                        default="open",
                        max_length=10,
                    ),
                ),
                ("places", models.PositiveSmallIntegerField(default=1)),
                ("submitted", models.PositiveSmallIntegerField(default=0)),
                ("open_conflicts", models.PositiveIntegerField(default=0)),
                (
                    "batch",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="tasks",
                        to="annotation.batch",
                    ),
                ),
                (
                    "document",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="tasks",
                        to="annotation.document",
                    ),
                ),
                (
                    "layer",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="tasks",
                        to="annotation.layer",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Decision",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("start", models.PositiveIntegerField()),
                ("end", models.PositiveIntegerField()),
                ("spans", models.TextField()),
                ("weighed", models.TextField(default="[]")),
                ("spared", models.TextField(default="[]")),
                ("reason", models.TextField(blank=True)),
                ("bulk", models.BooleanField(default=False)),
                ("undone", models.BooleanField(default=False)),
                ("created", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "action",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="decisions",
                        to="annotation.action",
                    ),
                ),
                (
                    "by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="decisions",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "conflict",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="decisions",
                        to="annotation.conflict",
                    ),
                ),
                (
                    "task",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="decisions",
                        to="annotation.task",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.AddField(
            model_name="conflict",
            name="task",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="conflicts",
                to="annotation.task",
            ),
        ),
        migrations.CreateModel(
            name="Annotation",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("draft", "Draft"),
                            ("submitted", "Submitted"),
                            ("skipped", "Skipped"),
                        ],
                        default="draft",
                        max_length=10,
                    ),
                ),
                ("spans", models.TextField(default="[]")),
                ("dismissed", models.TextField(default="[]")),
                ("revision", models.PositiveIntegerField(default=0)),
                ("leased_until", models.DateTimeField(null=True)),
                ("seconds", models.FloatField(default=0)),
                ("note", models.TextField(blank=True)),
                ("returned", models.TextField(blank=True)),
                ("version", models.PositiveIntegerField()),
                ("recheck", models.PositiveIntegerField(default=0)),
                ("suggested", models.BooleanField(default=False)),
                ("imported", models.BooleanField(default=False)),
                ("unasked", models.TextField(blank=True)),
                ("hidden_check", models.BooleanField(default=False)),
                ("submitted_at", models.DateTimeField(null=True)),
                ("updated", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "annotator",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="annotations",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "task",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="annotations",
                        to="annotation.task",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="action",
            name="task",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="actions",
                to="annotation.task",
            ),
        ),
        migrations.CreateModel(
            name="Identity",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("issuer", models.CharField(max_length=500)),
                ("subject", models.CharField(max_length=255)),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="identities",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Job",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("kind", models.CharField(max_length=100)),
                ("title", models.CharField(max_length=100)),
                (
                    "queue",
                    models.CharField(
                        choices=[("default", "Default"), ("taggers", "Taggers")],
                        default="default",
                        max_length=10,
                    ),
                ),
                ("params", models.JSONField(default=dict)),
                ("routine", models.BooleanField(default=False)),
                ("seen", models.BigIntegerField(default=0)),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("queued", "Queued"),
                            ("running", "Running"),
                            ("done", "Done"),
                            ("failed", "Failed"),
                            ("cancelled", "Cancelled"),
                        ],
                        default="queued",
                        max_length=10,
                    ),
                ),
                ("progress", models.FloatField(default=0)),
                ("result", models.JSONField(null=True)),
                ("error", models.TextField(blank=True)),
                ("attempts", models.PositiveSmallIntegerField(default=0)),
                ("created", models.DateTimeField(default=django.utils.timezone.now)),
                ("sent", models.DateTimeField(null=True)),
                ("started", models.DateTimeField(null=True)),
                ("heartbeat", models.DateTimeField(null=True)),
                ("finished", models.DateTimeField(null=True)),
                (
                    "by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "parent",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="parts",
                        to="annotation.job",
                    ),
                ),
                (
                    "layer",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="jobs",
                        to="annotation.layer",
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="jobs",
                        to="annotation.project",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="document",
            name="source",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="documents",
                to="annotation.job",
            ),
        ),
        migrations.CreateModel(
            name="Addition",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("made_task", models.BooleanField()),
                ("annotators", models.TextField(blank=True)),
                ("decisions", models.BooleanField()),
                ("before_gold", models.TextField(blank=True)),
                ("before_meta", models.TextField(blank=True)),
                (
                    "task",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="additions",
                        to="annotation.task",
                    ),
                ),
                (
                    "job",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="additions",
                        to="annotation.job",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Label",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=100)),
                ("key", models.CharField(blank=True, max_length=1)),
                ("former_key", models.CharField(blank=True, max_length=1)),
                ("color", models.PositiveSmallIntegerField(default=0)),
                ("group", models.CharField(blank=True, max_length=60)),
                ("description", models.TextField(blank=True)),
                ("examples", models.JSONField(blank=True, default=list)),
                (
                    "value_kind",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("date", "Date"),
                            ("number", "Number"),
                            ("text", "Text"),
                            ("choice", "Choice"),
                        ],
                        max_length=10,
                    ),
                ),
                ("choices", models.JSONField(blank=True, default=list)),
                ("attributes", models.JSONField(blank=True, default=list)),
                ("since", models.PositiveIntegerField(default=0)),
                ("gaps", models.JSONField(blank=True, default=list)),
                ("imported", models.BooleanField(default=False)),
                ("retired", models.BooleanField(default=False)),
                (
                    "merged_into",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="annotation.label",
                    ),
                ),
                (
                    "layer",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="labels",
                        to="annotation.layer",
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
            },
        ),
        migrations.CreateModel(
            name="GoldSpan",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("start", models.PositiveIntegerField()),
                ("end", models.PositiveIntegerField()),
                ("unknown", models.BooleanField(default=False)),
                ("details", models.TextField(blank=True)),
                ("phrase", models.CharField(max_length=200)),
                (
                    "basis",
                    models.CharField(
                        choices=[
                            ("single", "single"),
                            ("agreed", "agreed"),
                            ("decided", "decided"),
                            ("bulk", "bulk"),
                            ("imported", "imported"),
                        ],
                        max_length=10,
                    ),
                ),
                (
                    "task",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="gold",
                        to="annotation.task",
                    ),
                ),
                (
                    "label",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="gold",
                        to="annotation.label",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Outlook",
            fields=[
                (
                    "layer",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to="annotation.layer",
                    ),
                ),
                ("begun", models.BigIntegerField(default=0)),
                ("seen", models.BigIntegerField(default=0)),
                ("taught", models.PositiveIntegerField(default=0)),
                ("checked", models.BooleanField(default=False)),
                ("expected_wrong", models.FloatField(null=True)),
            ],
        ),
        migrations.CreateModel(
            name="Guideline",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("version", models.PositiveIntegerField()),
                ("text", models.TextField()),
                ("created", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "layer",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="guidelines",
                        to="annotation.layer",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="conflict",
            name="layer",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="conflicts",
                to="annotation.layer",
            ),
        ),
        migrations.AddField(
            model_name="action",
            name="layer",
            field=models.ForeignKey(
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="actions",
                to="annotation.layer",
            ),
        ),
        migrations.CreateModel(
            name="LayerChange",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("version", models.PositiveIntegerField()),
                ("note", models.TextField()),
                ("created", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "layer",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="changes",
                        to="annotation.layer",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Loop",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("on", models.BooleanField(default=True)),
                ("tagger", models.CharField(blank=True, max_length=20)),
                (
                    "layer",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="annotation.layer",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Membership",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "role",
                    models.PositiveSmallIntegerField(
                        choices=[(1, "annotator"), (2, "adjudicator"), (3, "admin")]
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="memberships",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="memberships",
                        to="annotation.project",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Link",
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
                        choices=[
                            ("first_admin", "First Admin"),
                            ("invitation", "Invitation"),
                            ("reset", "Reset"),
                        ],
                        max_length=12,
                    ),
                ),
                ("digest", models.CharField(max_length=64, unique=True)),
                ("role", models.PositiveSmallIntegerField(null=True)),
                ("note", models.CharField(blank=True, max_length=100)),
                ("expires", models.DateTimeField()),
                (
                    "by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="resets",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="invitations",
                        to="annotation.project",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="layer",
            name="project",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT,
                related_name="layers",
                to="annotation.project",
            ),
        ),
        migrations.AddField(
            model_name="document",
            name="project",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="documents",
                to="annotation.project",
            ),
        ),
        migrations.AddField(
            model_name="action",
            name="project",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="actions",
                to="annotation.project",
            ),
        ),
        migrations.CreateModel(
            name="Release",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=100)),
                ("manifest", models.JSONField(default=dict)),
                ("checksum", models.CharField(blank=True, max_length=64)),
                ("created", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "layer",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="releases",
                        to="annotation.layer",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Splitting",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("options", models.JSONField(null=True)),
                ("dev_from", models.FloatField(null=True)),
                ("held_from", models.FloatField(null=True)),
                ("by_time", models.BooleanField(null=True)),
                ("created", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "project",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="annotation.project",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Suspicion",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("start", models.PositiveIntegerField()),
                ("end", models.PositiveIntegerField()),
                ("signature", models.CharField(max_length=16)),
                ("leased_until", models.DateTimeField(null=True)),
                ("postponed", models.DateTimeField(null=True)),
                ("source", models.CharField(max_length=20)),
                ("spans", models.TextField()),
                ("suggested", models.TextField()),
                ("score", models.FloatField()),
                ("reason", models.TextField()),
                (
                    "decision",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="annotation.decision",
                    ),
                ),
                (
                    "layer",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="suspicions",
                        to="annotation.layer",
                    ),
                ),
                (
                    "leased_by",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "task",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="suspicions",
                        to="annotation.task",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="TaggerVersion",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=150)),
                ("tagger", models.CharField(max_length=20)),
                ("settings", models.JSONField(default=dict)),
                ("labels", models.JSONField(default=dict)),
                ("data", models.JSONField(default=dict)),
                ("contract", models.JSONField(default=dict)),
                ("scores", models.JSONField(default=dict)),
                ("note", models.TextField(blank=True)),
                ("automatic", models.BooleanField(default=False)),
                ("chosen", models.BooleanField(default=False)),
                ("in_use", models.BooleanField(default=False)),
                ("kept", models.BooleanField(default=False)),
                ("created", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "layer",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="taggers",
                        to="annotation.layer",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Suggestion",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("spans", models.TextField()),
                ("basis", models.CharField(blank=True, max_length=40)),
                (
                    "task",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="suggestions",
                        to="annotation.task",
                    ),
                ),
                (
                    "tagger",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="suggestions",
                        to="annotation.taggerversion",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Tokenization",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("tokenizer", models.CharField(max_length=40)),
                ("settings", models.JSONField(default=dict)),
                ("libraries", models.JSONField(default=dict)),
                ("created", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "normalization",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="annotation.normalization",
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="tokenizations",
                        to="annotation.project",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="task",
            name="tokenization",
            field=models.ForeignKey(
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="annotation.tokenization",
            ),
        ),
        migrations.AddField(
            model_name="taggerversion",
            name="tokenization",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="annotation.tokenization",
            ),
        ),
        migrations.CreateModel(
            name="Segmentation",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("segments", models.TextField()),
                ("edited", models.BooleanField(default=False)),
                (
                    "document",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        to="annotation.document",
                    ),
                ),
                (
                    "tokenization",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        to="annotation.tokenization",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="project",
            name="tokenization",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.RESTRICT,
                related_name="+",
                to="annotation.tokenization",
            ),
        ),
        migrations.CreateModel(
            name="Vocabulary",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("serialized", models.TextField()),
                ("documents", models.PositiveIntegerField()),
                ("created", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "project",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="vocabulary",
                        to="annotation.project",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Webhook",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("url", models.CharField(max_length=2000)),
                ("secret", models.CharField(max_length=100)),
                ("created", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="webhooks",
                        to="annotation.project",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Delivery",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("finished", models.DateTimeField()),
                ("message", models.JSONField()),
                ("attempts", models.PositiveSmallIntegerField(default=0)),
                ("due", models.DateTimeField(db_index=True, null=True)),
                ("delivered", models.BooleanField(default=False)),
                ("outcome", models.CharField(blank=True, max_length=100)),
                (
                    "job",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="deliveries",
                        to="annotation.job",
                    ),
                ),
                (
                    "webhook",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="deliveries",
                        to="annotation.webhook",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="GoldUse",
            fields=[
                (
                    "task",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="gold_use",
                        serialize=False,
                        to="annotation.task",
                    ),
                ),
                (
                    "use",
                    models.CharField(
                        choices=[("check", "Check"), ("feedback", "Feedback")], max_length=10
                    ),
                ),
                (
                    "layer",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="annotation.layer",
                    ),
                ),
            ],
        ),
        migrations.AddConstraint(
            model_name="decision",
            constraint=models.CheckConstraint(
                condition=models.Q(("start__lt", models.F("end"))), name="decision_is_not_empty"
            ),
        ),
        migrations.AddIndex(
            model_name="annotation",
            index=models.Index(
                models.F("annotator"),
                models.F("state"),
                models.F("submitted_at"),
                name="annotation_by_person",
            ),
        ),
        migrations.AddIndex(
            model_name="annotation",
            index=models.Index(
                models.F("annotator"),
                django.db.models.functions.comparison.Coalesce("submitted_at", "updated"),
                models.F("id"),
                name="annotation_history",
            ),
        ),
        migrations.AddIndex(
            model_name="annotation",
            index=models.Index(
                condition=models.Q(("seconds__gt", 0), ("state", "submitted")),
                fields=["annotator", "-seconds", "id"],
                name="annotation_slowest",
            ),
        ),
        migrations.AddIndex(
            model_name="annotation",
            index=models.Index(
                models.F("annotator"),
                models.F("id"),
                condition=models.Q(("recheck__gt", 0)),
                name="annotation_recheck",
            ),
        ),
        migrations.AddIndex(
            model_name="annotation",
            index=models.Index(
                models.F("leased_until"),
                condition=models.Q(("leased_until__isnull", False)),
                name="annotation_lease",
            ),
        ),
        migrations.AddConstraint(
            model_name="annotation",
            constraint=models.UniqueConstraint(
                models.F("task"), models.F("annotator"), name="one_annotation_a_person"
            ),
        ),
        migrations.AddConstraint(
            model_name="annotation",
            constraint=models.CheckConstraint(
                condition=models.Q(("leased_until", None), ("state", "draft"), _connector="OR"),
                name="only_drafts_hold_leases",
            ),
        ),
        migrations.AddConstraint(
            model_name="identity",
            constraint=models.UniqueConstraint(
                models.F("issuer"), models.F("subject"), name="one_user_an_identity"
            ),
        ),
        migrations.AddIndex(
            model_name="goldspan",
            index=models.Index(
                models.F("task"), condition=models.Q(("unknown", True)), name="gold_unknown"
            ),
        ),
        migrations.AddConstraint(
            model_name="goldspan",
            constraint=models.CheckConstraint(
                condition=models.Q(("start__lt", models.F("end"))), name="goldspan_is_not_empty"
            ),
        ),
        migrations.AddConstraint(
            model_name="goldspan",
            constraint=models.CheckConstraint(
                condition=models.Q(("label__isnull", False), ("unknown", True), _connector="OR"),
                name="gold_is_labelled",
            ),
        ),
        migrations.AddConstraint(
            model_name="label",
            constraint=models.UniqueConstraint(
                models.F("layer"), models.F("name"), name="one_label_a_name"
            ),
        ),
        migrations.AddConstraint(
            model_name="label",
            constraint=models.UniqueConstraint(
                models.F("layer"),
                models.F("key"),
                condition=models.Q(("key", ""), _negated=True),
                name="one_label_a_key",
            ),
        ),
        migrations.AddConstraint(
            model_name="guideline",
            constraint=models.UniqueConstraint(
                models.F("layer"), models.F("version"), name="one_guideline_a_version"
            ),
        ),
        migrations.AddIndex(
            model_name="conflict",
            index=models.Index(
                models.F("layer"),
                models.F("task"),
                models.F("start"),
                condition=models.Q(("open", True)),
                name="conflict_order",
            ),
        ),
        migrations.AddIndex(
            model_name="conflict",
            index=models.Index(
                models.F("layer"),
                models.F("priority"),
                models.F("id"),
                condition=models.Q(("open", True)),
                name="conflict_doubt",
            ),
        ),
        migrations.AddIndex(
            model_name="conflict",
            index=models.Index(
                models.F("layer"),
                models.F("signature"),
                condition=models.Q(("open", True)),
                name="conflict_alike",
            ),
        ),
        migrations.AddIndex(
            model_name="conflict",
            index=models.Index(
                models.F("layer"),
                models.F("phrase"),
                models.F("id"),
                condition=models.Q(("open", False)),
                name="conflict_before",
            ),
        ),
        migrations.AddIndex(
            model_name="conflict",
            index=models.Index(
                models.F("leased_by"),
                condition=models.Q(("leased_by__isnull", False)),
                name="conflict_lease",
            ),
        ),
        migrations.AddConstraint(
            model_name="conflict",
            constraint=models.CheckConstraint(
                condition=models.Q(("start__lt", models.F("end"))), name="conflict_is_not_empty"
            ),
        ),
        migrations.AddConstraint(
            model_name="batch",
            constraint=models.UniqueConstraint(
                models.F("layer"), models.F("name"), name="one_batch_a_name"
            ),
        ),
        migrations.AddConstraint(
            model_name="membership",
            constraint=models.UniqueConstraint(
                models.F("project"), models.F("user"), name="one_role_a_project"
            ),
        ),
        migrations.AddConstraint(
            model_name="layer",
            constraint=models.UniqueConstraint(
                models.F("project"), models.F("name"), name="one_layer_a_name"
            ),
        ),
        migrations.AddConstraint(
            model_name="layer",
            constraint=models.CheckConstraint(
                condition=models.Q(("kind", "tokens"), ("overlap", True), _negated=True),
                name="token_layers_are_flat",
            ),
        ),
        migrations.AddIndex(
            model_name="job",
            index=models.Index(models.F("state"), models.F("queue"), name="job_state"),
        ),
        migrations.AddConstraint(
            model_name="job",
            constraint=models.UniqueConstraint(
                models.F("layer"),
                models.F("kind"),
                condition=models.Q(("routine", True)),
                name="one_routine_a_layer",
            ),
        ),
        migrations.AddIndex(
            model_name="document",
            index=models.Index(
                models.F("project"),
                models.F("group"),
                condition=models.Q(("group", ""), _negated=True),
                name="document_group",
            ),
        ),
        migrations.AddIndex(
            model_name="document",
            index=models.Index(models.F("split"), models.F("project"), name="document_split"),
        ),
        migrations.AddConstraint(
            model_name="document",
            constraint=models.UniqueConstraint(
                models.F("project"), models.F("external_id"), name="one_document_an_id"
            ),
        ),
        migrations.AddConstraint(
            model_name="document",
            constraint=models.CheckConstraint(
                condition=models.Q(("text", ""), _negated=True), name="document_has_text"
            ),
        ),
        migrations.AddIndex(
            model_name="action",
            index=models.Index(models.F("layer"), models.F("id"), name="action_by_layer"),
        ),
        migrations.AddConstraint(
            model_name="release",
            constraint=models.UniqueConstraint(
                models.F("layer"), models.F("name"), name="one_release_a_name"
            ),
        ),
        migrations.AddIndex(
            model_name="suspicion",
            index=models.Index(
                models.F("leased_by"),
                condition=models.Q(("leased_by__isnull", False)),
                name="suspicion_lease",
            ),
        ),
        migrations.AddConstraint(
            model_name="suspicion",
            constraint=models.CheckConstraint(
                condition=models.Q(("start__lt", models.F("end"))), name="suspicion_is_not_empty"
            ),
        ),
        migrations.AddConstraint(
            model_name="suspicion",
            constraint=models.UniqueConstraint(
                models.F("task"), models.F("start"), models.F("end"), name="one_suspicion_a_place"
            ),
        ),
        migrations.AddConstraint(
            model_name="suggestion",
            constraint=models.UniqueConstraint(
                models.F("task"), models.F("tagger"), name="one_suggestion_a_tagger"
            ),
        ),
        migrations.AddIndex(
            model_name="task",
            index=models.Index(
                models.F("batch"),
                models.F("position"),
                models.F("id"),
                condition=models.Q(("places__gt", 0)),
                name="task_queue",
            ),
        ),
        migrations.AddIndex(
            model_name="task",
            index=models.Index(
                models.F("layer"), models.F("state"), models.F("batch"), name="task_state"
            ),
        ),
        migrations.AddIndex(
            model_name="task",
            index=models.Index(
                models.F("layer"),
                models.F("id"),
                condition=models.Q(("flagged", True)),
                name="task_flagged",
            ),
        ),
        migrations.AddConstraint(
            model_name="task",
            constraint=models.UniqueConstraint(
                models.F("layer"), models.F("document"), name="one_task_a_layer"
            ),
        ),
        migrations.AddConstraint(
            model_name="task",
            constraint=models.CheckConstraint(
                condition=models.Q(("wanted__gt", 0)), name="task_wants_someone"
            ),
        ),
        migrations.AddConstraint(
            model_name="taggerversion",
            constraint=models.UniqueConstraint(
                models.F("layer"), models.F("name"), name="one_tagger_a_name"
            ),
        ),
        migrations.AddConstraint(
            model_name="taggerversion",
            constraint=models.UniqueConstraint(
                models.F("layer"), condition=models.Q(("in_use", True)), name="one_tagger_in_use"
            ),
        ),
        migrations.AddConstraint(
            model_name="segmentation",
            constraint=models.UniqueConstraint(
                models.F("document"), models.F("tokenization"), name="one_segmentation_a_version"
            ),
        ),
        migrations.AddConstraint(
            model_name="delivery",
            constraint=models.UniqueConstraint(
                models.F("webhook"),
                models.F("job"),
                models.F("finished"),
                name="one_delivery_an_ending",
            ),
        ),
        migrations.AddIndex(
            model_name="golduse",
            index=models.Index(models.F("layer"), models.F("use"), name="gold_use_by_layer"),
        ),
    ]
