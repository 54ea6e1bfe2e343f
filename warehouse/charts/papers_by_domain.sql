WITH $records,
total AS (SELECT count(DISTINCT paper_id) AS n_total FROM records)
SELECT domain, count(DISTINCT paper_id) AS n_papers, round(n_papers / n_total, 6) AS share, n_total
FROM records, total
WHERE domain <> 'all'
GROUP BY domain, n_total
ORDER BY n_papers DESC, domain
