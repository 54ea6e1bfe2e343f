WITH $records,
pairs AS (
    FROM unnest($families) AS f(family),
        unnest($domains) AS d(domain)
)
SELECT
    domain, family,
    count(DISTINCT paper_id) AS n_papers,
    count(DISTINCT paper_id) FILTER (success_rate IS NOT NULL) AS n_rated,
    (SELECT count(DISTINCT paper_id) FROM records WHERE domain = pairs.domain) AS n_total
FROM pairs
LEFT JOIN records USING (domain, family)
GROUP BY domain, family
ORDER BY domain, family
