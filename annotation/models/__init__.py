"""Tables, constraints and querysets. The workflow is in `annotation.domain`."""

from annotation.models import lookups
from annotation.models.actions import Action
from annotation.models.documents import Addition, Document, Splitting
from annotation.models.gold import Conflict, Decision, GoldSpan, Outlook
from annotation.models.jobs import Job
from annotation.models.layers import Guideline, Label, Layer, LayerChange
from annotation.models.people import ApiToken, Identity, Link, LoginAttempt, User
from annotation.models.projects import Membership, Project, Role
from annotation.models.quality import GoldUse, Suspicion
from annotation.models.releases import Release
from annotation.models.taggers import Loop, Suggestion, TaggerVersion
from annotation.models.tasks import Annotation, Batch, Task
from annotation.models.tokenizations import Normalization, Segmentation, Tokenization, Vocabulary
from annotation.models.webhooks import Delivery, Webhook

__all__ = [
    "Action",
    "Addition",
    "Annotation",
    "ApiToken",
    "Batch",
    "Conflict",
    "Decision",
    "Delivery",
    "Document",
    "GoldSpan",
    "GoldUse",
    "Guideline",
    "Identity",
    "Job",
    "Label",
    "Layer",
    "LayerChange",
    "Link",
    "LoginAttempt",
    "Loop",
    "Membership",
    "Normalization",
    "Outlook",
    "Project",
    "Release",
    "Role",
    "Segmentation",
    "Splitting",
    "Suggestion",
    "Suspicion",
    "TaggerVersion",
    "Task",
    "Tokenization",
    "User",
    "Vocabulary",
    "Webhook",
    "lookups",  # which registers its own on being imported
]
