records AS (
    -- Each record twice: under its domain, and under 'all'.
    SELECT r.* REPLACE (unnest([r.domain, 'all']) AS domain), p.year
    FROM attack_records AS r
    JOIN papers AS p USING (paper_id)
    WHERE p.is_retracted IS NOT TRUE
)
