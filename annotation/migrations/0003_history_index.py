from django.db import migrations, models
from django.db.models.functions import Coalesce


class Migration(migrations.Migration):
    dependencies = [("annotation", "0002_suspicion_leases_and_former_keys")]

    operations = [
        migrations.AddIndex(
            "annotation",
            models.Index(
                "annotator", Coalesce("submitted_at", "updated"), "id", name="annotation_history"
            ),
        ),
    ]
