SELECT a.*, e.paper_id, e.extractor, e.origin
FROM store.attacks AS a
JOIN extractions AS e USING (extraction_id)
