"""What an operator needs: the audit, the doctor, erasing and webhooks."""
