WITH $records
SELECT domain, year, count(DISTINCT paper_id) AS n_papers, sum(n_papers) OVER (PARTITION BY domain) AS n_total
FROM records
GROUP BY domain, year
ORDER BY domain, year
