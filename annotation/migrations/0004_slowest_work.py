from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("annotation", "0003_history_index"),
    ]

    operations = [
        migrations.AddIndex(
            model_name="annotation",
            index=models.Index(
                condition=models.Q(("seconds__gt", 0), ("state", "submitted")),
                fields=["annotator", "-seconds", "id"],
                name="annotation_slowest",
            ),
        ),
    ]
