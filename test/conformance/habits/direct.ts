export default { shortestWalltimeSeconds: 3 };
