"""Run as a program in a trial's installation: makes its project, and prints everyone's token."""

import json

from annotation.commands._running import open_database


def tokens():
    from annotation.domain.identity import people
    from annotation.models import Role
    from tests.building import make_layer

    roles = {f"annotator-{n}": Role.ANNOTATOR for n in range(50)}
    roles |= {f"adjudicator-{n}": Role.ADJUDICATOR for n in range(4)} | {"admin": Role.ADMIN}
    project = make_layer().project
    for name, role in roles.items():
        user = people.add_user(name=name)
        people.set_role(project=project, user=user, role=role)
        yield name, people.new_token(user=user)


if __name__ == "__main__":
    open_database()
    print(json.dumps(dict(tokens())))
