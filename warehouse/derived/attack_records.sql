SELECT
    paper_id, family, knowledge, domain, mode, extractor, origin,
    min(objective) AS objective,
    round(median(success_rate), 6) AS success_rate,
    count(success_rate) AS n_rates
FROM (
    SELECT paper_id, family, knowledge, domain, mode, extractor, origin, objective, NULL::DOUBLE AS success_rate
    FROM attacks
    UNION ALL
    SELECT paper_id, family, knowledge, domain, mode, extractor, origin, objective,
        CASE WHEN defence = 'none' THEN success_rate END
    FROM measurements
)
GROUP BY paper_id, family, knowledge, domain, mode, extractor, origin
