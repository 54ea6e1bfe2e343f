SELECT m.*, e.paper_id, e.sha256, e.extractor, e.origin, e.run_id
FROM store.measurements AS m
JOIN extractions AS e USING (extraction_id)
