"""The few types that cross folders."""
