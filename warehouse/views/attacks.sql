SELECT a.*, e.paper_id, e.extractor, e.origin
FROM stored_attacks AS a
JOIN extractions AS e USING (extraction_id)
