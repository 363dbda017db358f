"""The SQL that single features need, such as scoring, the doctor and work packages."""
