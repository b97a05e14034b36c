from rest_framework import authentication
from rest_framework.exceptions import AuthenticationFailed

from annotation.domain.identity import people
from annotation.models import User


class TokenAuthentication(authentication.TokenAuthentication):
    """`Authorization: Token ...`, checked against the stored hashes."""

    def authenticate_credentials(self, key: str) -> tuple[User, None]:
        user = people.holder_of(key)
        if user is None:
            raise AuthenticationFailed("This token is unknown or has been revoked.")
        return user, None
