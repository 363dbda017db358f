"""What is offered for a document before it is labelled: by rules, and by learning from checked documents."""
