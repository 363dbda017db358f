"""Made-up receipts with generated truth. `generator.make_receipt` makes one; `catalogue.PLANS` lists them."""
