from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("annotation", "0001_initial")]

    operations = [
        migrations.AddField("label", "former_key", models.CharField(blank=True, max_length=1)),
        migrations.AddField(
            "suspicion",
            "leased_by",
            models.ForeignKey(
                db_index=False,
                null=True,
                on_delete=models.SET_NULL,
                related_name="+",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.AddField("suspicion", "leased_until", models.DateTimeField(null=True)),
        migrations.AddField(
            "suspicion",
            "signature",
            models.CharField(default="", max_length=16),
            preserve_default=False,
        ),
        migrations.AddIndex(
            "suspicion",
            models.Index(
                models.F("leased_by"),
                condition=models.Q(("leased_by__isnull", False)),
                name="suspicion_lease",
            ),
        ),
        # None is taken for alike until it has been found again.
        migrations.RunSQL(
            "UPDATE annotation_suspicion SET signature = CAST(id AS text)", migrations.RunSQL.noop
        ),
    ]
